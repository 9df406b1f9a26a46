"""HTML, RTF and escapes as the plain text that they show."""
