"""What all formats share in reading a log: a text that holds several dumps among other lines."""
