% TVM's Relax. Read with common.lp.
