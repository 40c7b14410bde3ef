"""The front end for C++, Ascend C and Python."""
