"""The rules of an encoding, as clingo parses them."""

from clingo import ast


def rules_of(text):
    statements = []
    ast.parse_string(text, statements.append)
    return [statement for statement in statements if statement.ast_type == ast.ASTType.Rule]


def signatures(node):
    """The name and arity of each atom under a node."""
    found = set()

    class Collector(ast.Transformer):
        def visit_SymbolicAtom(self, atom):
            term = atom.symbol
            functions = term.arguments if term.ast_type == ast.ASTType.Pool else [term]
            found.update((function.name, len(function.arguments)) for function in functions)
            return atom

    Collector()(node)
    return found
