"""The names of each format's ops and attributes, to tell a misspelt name from one that a dump only lacks."""
