% PyTorch's ATen and prims. Read with common.lp. A setting is an operand, or an attribute if given by keyword.
