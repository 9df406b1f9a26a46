"""Random notes, made of the words and marks that the reading of a note turns on."""

from hypothesis import strategies as st

_TEXT = """
gout cough Fever PNEUMONIA knee flu strep Addison the a A I of for with and or but her she patient was is has no No
NO not Yes yes none denies without negative possible if vs really mother wife history resolved 2011 until worse mild
following Dr. J. think that causes explained ROS FH PMH Plan FAMILY HISTORY ASSESSMENT n/v w/o vaccine 1. 2. 3) # -
-ve + ? : ; , . ( ) | / [x] ☐ ☒ __ ## ** • (WD) Ménière 🙂 osteo- non-
"""
WORDS = _TEXT.split()
GAPS = [" "] * 8 + ["", "", "  ", "\t", "\n", "\r\n", "\n\n", "\xa0", ", ", ": ", ". "]

notes = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS)).map("".join), max_size=60).map("".join)
