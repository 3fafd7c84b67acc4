% XLA's HLO. Read with common.lp. Relay has ops of some of these names, and they mean the same.
