"""What a dump computes, whatever its IR: states its facts, runs encodings/vocabulary and encodings/idioms, and reads back."""
