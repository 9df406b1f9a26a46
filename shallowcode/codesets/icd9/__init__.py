"""ICD-9-CM, which gets the rules of ICD-10-CM by the General Equivalence Mappings."""
