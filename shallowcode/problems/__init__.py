"""From a note's facts to its problems, and from each problem to a scored code."""
