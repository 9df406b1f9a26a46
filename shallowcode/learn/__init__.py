"""Arrays, trees, counts, calibration and thresholds. Nothing here knows of text or codes."""
