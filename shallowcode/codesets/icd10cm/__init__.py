"""The ICD-10-CM Official Guidelines for Coding and Reporting, FY 2026, as far as rules can apply them."""
