% TVM's Relay. Read with common.lp. HLO has ops of some of these names, and they mean the same.
