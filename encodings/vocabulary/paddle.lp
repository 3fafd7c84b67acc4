% Paddle's PIR. Read with common.lp.
