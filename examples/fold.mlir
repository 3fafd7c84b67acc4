// RUN: iree-opt --canonicalize %s | logicmatch verify %s -

// MATCH-LABEL: @fold
// MATCH: arith.addi(x, 3)
// MATCH-NOT: arith.muli(...)
// MATCH-COUNT-1: arith.constant()
func.func @fold(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %same = arith.muli %x, %one : i32
  %a = arith.addi %same, %one : i32
  %b = arith.addi %a, %two : i32
  return %b : i32
}
