"""Tables as people and programs save them: delimited text, Excel and Parquet."""
