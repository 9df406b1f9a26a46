"""Section 3.1 of the paper: the index of descriptions, window search and inclusion reranking."""
