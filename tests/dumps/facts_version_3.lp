logicmatch_facts(3).
module(0,"").
dump_allows("any order").
dump_allows("fetching by name").
dump_key("naming_keys","shared_name").
dump_key("location_keys","debug_name").
dump_key("signature_keys","function_type").
dump_key("size_keys","shape").
dump_key("optional_details","strides").
dump_key("variables","Variable").
module_definition(0,0,"global","table"). module_definition_attribute(0,"mutable",1). module_definition_value(0,"float32",(2,"n"),"0000803f").
module_definition(1,0,"versions",""). module_definition_attribute(1,"IR version",8).
function(0,"main",0,0).
function_detail(0,"results","float32").
function_input(0,0,"x").
function_output(0,0,"y").
argument(0,0,0). output(0,0,4).
op(0,"Load",0). arity(0,0,1). result(0,0,1). attribute(0,"global","table"). op_state(0,"reads").
op(1,"Draw",0). arity(1,4,1). operand(1,0,0). operand(1,1,1). operand(1,2,2). operand(1,3,3). result(1,0,4). op_state(1,"changes"). op_detail(1,"device","/gpu:0").
name(0,"x"). is_arg(0). value_detail(0,"strides",(4,1)).
name(1,"t").
name(2,"w"). is_const(2). const_digest(2,"00000040"). dtype(2,"float32"). rank(2,1). dim(2,0,100).
name(3,"c"). is_const(3). scalar(3,1). const_double(3,"1.000000000001"). dtype(3,"float64"). rank(3,0).
name(4,"y").
end_of_facts.
