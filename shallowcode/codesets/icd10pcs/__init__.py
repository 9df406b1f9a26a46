"""ICD-10-PCS: from the procedures that a note names to their whole codes, by the Official Guidelines."""
