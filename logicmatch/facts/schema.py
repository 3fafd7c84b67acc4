"""The predicates of a dump's facts. docs/logic.md says what each means."""

VERSION = 3

# Each predicate's arguments, in the order that the facts are applied.
PREDICATES: dict[str, tuple[type, ...]] = {
    "module": (int, str),
    "reshapes": (str,),
    "loops_back": (str,),
    "name": (int, str),
    "is_arg": (int,),
    "is_const": (int,),
    "scalar": (int, object),
    "dtype": (int, str),
    "rank": (int, int),
    "dim": (int, int, object),
    "function": (int, str, int, int),
    "function_attribute": (int, str, object),
    "tie": (int, object, object, str),
    "symbol": (int, str),
    "known": (int, str, str),
    "op": (int, str, int),
    "arity": (int, int, int),
    "operand": (int, int, object),
    "result": (int, int, object),
    "attribute": (int, str, object),
    "op_name": (int, str),
    "control": (int, int),
    "writes": (int, int),
    "nested": (int, int),
    "argument": (int, int, int),
    "output": (int, int, int),
    # From version 2. The prefixes keep them apart from the predicates of users' own rules.
    "dump_digits": (int,),
    "dump_allows": (str,),
    "dump_placeholder": (str,),
    "const_elements": (int, tuple),
    "op_has_effects": (int,),
    "op_aliases": (int, int, int),
    "op_calls": (int, int, str),
    "op_call_body": (int, int, int),
    "op_call_arguments": (int, int, tuple),
    "op_location": (int, str, str, str),
    # From version 3.
    "dump_key": (str, str),
    "const_digest": (int, str),
    "const_double": (int, str),
    "value_detail": (int, str, object),
    "op_detail": (int, str, object),
    "op_state": (int, str),
    "function_detail": (int, str, object),
    "function_input": (int, int, str),
    "function_output": (int, int, str),
    "module_definition": (int, int, str, str),
    "module_definition_attribute": (int, str, object),
    "module_definition_value": (int, object, object, object),
}

KEY_ROLES = (
    "naming_keys",
    "location_keys",
    "signature_keys",
    "size_keys",
    "optional_details",
    "variables",
    "mode_switches",
)
"""The fields of a dialect whose members `dump_key` lists."""
