% What the ops of MLIR's arith and math dialects mean, on tensors or on scalars. Read with common.lp.

ignored_in(arith, ("fastmath"; "overflowFlags"; "roundingmode"; "nonNeg"; "isExact")).

arith_applies(("arith.addf"; "arith.addi"), add; ("arith.subf"; "arith.subi"), sub; ("arith.mulf"; "arith.muli"), mul).
arith_applies("arith.divf", div; "arith.negf", neg; "arith.select", where).
arith_applies(("arith.maximumf"; "arith.maxnumf"; "arith.maxf"; "arith.maxsi"), maximum).
arith_applies(("arith.minimumf"; "arith.minnumf"; "arith.minf"; "arith.minsi"), minimum).
arith_applies(("math.powf"; "math.fpowi"), pow; ("math.absf"; "math.absi"), abs).
arith_applies("math.sqrt", sqrt; "math.rsqrt", rsqrt).
arith_applies("math.exp", exp; "math.log", log; "math.sin", sin; "math.cos", cos; "math.tanh", tanh).
arith_applies("math.erf", erf; "math.erfc", erfc; "math.isnan", is_nan; "math.clampf", clip).
spells(Kind, Operation) :- arith_applies(Kind, Operation).

spells("math.expm1", (sub, (exp, in(0)), lit(1)); "math.log1p", (log, (add, in(0), lit(1)))).
spells("math.fma", (add, (mul, in(0), in(1)), in(2)); "math.exp2", (pow, lit(2), in(0))).

arith_cast("arith.extf"; "arith.truncf"; "arith.sitofp"; "arith.uitofp"; "arith.fptosi"; "arith.fptoui").
arith_cast("arith.extsi"; "arith.extui"; "arith.trunci"; "arith.index_cast"; "arith.index_castui").
casts(Op) :- is(Op, Kind), arith_cast(Kind).

spells(("cf.assert"; "std.assert"), nothing).

%%% In the body of a kernel

% A subscript is never negative, so it does not matter how its quotient is rounded.
arith_function(Kind, Name) :- arith_applies(Kind, Name).
arith_function(Kind, cast) :- arith_cast(Kind).
arith_function(("arith.divsi"; "arith.divui"; "arith.floordivsi"), floordiv; ("arith.remsi"; "arith.remui"), mod).
arith_maps("affine.apply").

% The predicates of "arith.cmpi" and "arith.cmpf".
arith_test(("slt"; "olt"; "ult"), lt; ("sle"; "ole"; "ule"), le; ("sgt"; "ogt"; "ugt"), gt; ("sge"; "oge"; "uge"), ge).
arith_test(("eq"; "oeq"), eq; ("ne"; "une"), ne).
