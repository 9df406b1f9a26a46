"""ICD-10-PCS: the characters that a procedure's name leaves open, and what is not coded apart."""
