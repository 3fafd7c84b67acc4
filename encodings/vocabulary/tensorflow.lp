% TensorFlow's ops, with those that Grappler fuses. Read with common.lp.
