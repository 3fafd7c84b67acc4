% StableHLO, with CHLO and MHLO. Read with common.lp.
