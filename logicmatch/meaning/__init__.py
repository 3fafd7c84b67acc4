"""What a dump computes, whatever its IR: runs encodings/vocabulary and encodings/idioms, and reads their answers."""
