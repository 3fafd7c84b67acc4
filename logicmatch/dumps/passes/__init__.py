"""Turns a compiler's log or folder of dumps into passes, and the program's states between them."""
