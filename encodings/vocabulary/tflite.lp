% TFLite's builtin ops. Read with common.lp.
