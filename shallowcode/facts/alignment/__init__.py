"""Section 3.2 of the paper: non-contiguous alignment and its clusters."""
