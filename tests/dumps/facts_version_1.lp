logicmatch_facts(1).
module(0,"after pass").
reshapes("Reshape").
loops_back("Next").
function(0,"main",0,0). function_attribute(0,"Composite","demo").
tie(0,((1,"a","b"),),"n","tie_product_equal").
symbol(0,"n"). known(0,"n","non_negative"). known(0,"n","not_zero").
argument(0,0,0). output(0,0,3).
nested(1,1). argument(1,0,4). output(1,0,5).
op(0,"Scale",0). arity(0,3,2). operand(0,0,0). operand(0,1,none). operand(0,2,1). result(0,0,2). result(0,1,none). attribute(0,"axes",(1,-1)). attribute(0,"mode","say \"\\\n0009"). attribute(0,"eps",float("1e-05")). attribute(0,"big",int("1099511627776")). attribute(0,"unset",none). op_name(0,"scale"). writes(0,0).
op(1,"Loop",0). arity(1,1,1). operand(1,0,2). result(1,0,3). control(0,1).
op(2,"Next",1). arity(2,2,1). operand(2,0,4). operand(2,1,2). result(2,0,5).
name(0,"x"). is_arg(0). dtype(0,"float32"). rank(0,4). dim(0,0,"n"). dim(0,2,((2,"a","b"),(1,))). dim(0,3,4).
name(1,"k"). is_const(1). scalar(1,float("0.5")). dtype(1,"float32"). rank(1,0).
name(2,"y").
name(3,"z").
name(4,"i"). is_arg(4).
name(5,"t").
end_of_facts.
