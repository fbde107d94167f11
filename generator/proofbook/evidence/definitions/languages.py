"""One table for each language: what its grammar calls things, and how its runners spell a test."""

import re
from dataclasses import dataclass
from functools import cached_property

_NEVER = r"(?!)"
_TEST_PATH = (
    r"(?:^|[/._-])(?i:tests?|specs?|e2e|cy|conftest)[/._-]|(?:^|/)test[^/]*\.py$|(?:^|/)Test[A-Z]"
    r"|[a-z\d](?:Tests?|TestCase|Specs?|IT|Facts)[/.]"
)
_SUFFIXES_WITHOUT_TABLE = "bats c cc clj cpp cxx dart erl exs fs groovy hs jl lua m ml php ps1 r scala sh swift t vb"
_ASSERTS = r"(?:^|\.)_?(?i:assert|expect|should|must|wont|refute|verify|check|ensure|fail)(?![a-z])"


@dataclass(frozen=True, eq=False)
class Language:
    """The patterns are searched in dotted names, such as `pytest.mark.skip` or `expect.not.toBe`."""

    grammar: str  # `module.function`
    # Our kind, then the grammar's types that are of it. A `splice` gives way to its children, and a `drop` is left out.
    kinds: dict[str, str]
    asserts: str
    test_name: str = _NEVER  # of a function that is a test
    test_mark: str = _NEVER  # of a decorator, annotation or attribute that makes one
    test_call: str = _NEVER  # of a call that takes a title and a body
    group_call: str = _NEVER
    skips: str = _NEVER  # of a mark, an option, or a call
    rows: str = _NEVER  # of a mark or call that gives a test its cases
    collected: str = ""  # of the path of a file that the runner reads unasked
    last_wins: bool = False  # a second function of one name replaces the first

    @cached_property
    def kind_of(self) -> dict[str, str]:
        return {name: kind for kind, names in self.kinds.items() for name in names.split()}


PYTHON = Language(
    "tree_sitter_python.language",
    {
        "name": "identifier",
        "string": "string concatenated_string",
        "number": "integer float",
        "call": "call",
        "arguments": "argument_list",
        "member": "attribute",
        "list": "list set dictionary",
        "tuple": "tuple expression_list pattern_list tuple_pattern",
        "pair": "pair keyword_argument",
        "function": "function_definition",
        "lambda": "lambda",
        "parameters": "parameters lambda_parameters",
        "class": "class_definition",
        "mark": "decorator",
        "block": "block",
        "assign": "assignment augmented_assignment named_expression as_pattern",
        "loop": "for_statement for_in_clause",
        "with": "with_statement",
        "catch": "except_clause",
        "await": "await",
        "exit": "return_statement continue_statement break_statement",
        "throw": "raise_statement",
        "assert": "assert_statement",
        "import": "import_statement import_from_statement",
        "splice": "expression_statement parenthesized_expression decorated_definition with_clause with_item"
        " as_pattern_target typed_parameter",
        "drop": "type pass_statement line_continuation",
    },
    asserts=rf"{_ASSERTS}|(?:^|\.)(?:raises|warns|deprecated_call|\w+match_lines?)$",
    test_name=r"^test",
    skips=r"(?:^|\.)(?:skip(?:[iI]f|Unless|Test)?|SkipTest|xfail|expectedFailure|importorskip)$",
    rows=r"(?:^|\.)(?:parametrize|parameterized\.expand)$",
    collected=r"(?:^|/)test[^/]*$|_test\.py$",
    last_wins=True,
)


def _script(grammar: str) -> Language:
    return Language(
        grammar,
        {
            "name": "identifier property_identifier shorthand_property_identifier this"
            " shorthand_property_identifier_pattern",
            "string": "string template_string",
            "prose": "jsx_text",
            "number": "number",
            "call": "call_expression",
            "arguments": "arguments",
            "member": "member_expression",
            "list": "array object",
            "pair": "pair pair_pattern",
            "function": "function_declaration generator_function_declaration method_definition",
            "lambda": "arrow_function function_expression generator_function",
            "parameters": "formal_parameters",
            "class": "class_declaration",
            "block": "statement_block class_body",
            "declare": "variable_declarator",
            "assign": "assignment_expression augmented_assignment_expression",
            "loop": "for_in_statement",
            "catch": "catch_clause",
            "await": "await_expression",
            "exit": "return_statement continue_statement break_statement",
            "throw": "throw_statement",
            "import": "import_statement",
            "splice": "expression_statement parenthesized_expression export_statement lexical_declaration"
            " variable_declaration required_parameter non_null_expression as_expression satisfies_expression",
            "drop": "type_annotation empty_statement",
        },
        asserts=rf"{_ASSERTS}|^(?:t\.)?(?:ok|(?:not|deep|strict|Deep|Strict)*[eE]qual|throws\w*|rejects|match)$"
        r"|^t\.(?:is|not\w*|true|false|truthy|falsy|same|like|regex|snapshot)$",
        test_call=r"^(?:[xf]?it|x?test|x?specify|t\.test|Deno\.test|(?:it|test)(?:If|Or|On|Unless|Skip)\w*)"
        r"(?:\.(?:only|skip|todo|each|for|concurrent|sequential|serial|failing|fails?|fixme|skipIf|runIf))*$",
        group_call=r"^(?:test\.)?(?:[xf]?describe(?:[A-Z]\w*)?|x?context|suite)(?:\.\w+)*$",
        skips=r"^x(?:it|test|specify|describe|context)\b|^(?:skip|todo|fails|pending)$"
        r"|^(?:it|test|describe|context|suite|this|t|ctx)\.(?:\w+\.)*(?:skip|todo|fixme|failing|fails|skipIf|runIf)\b"
        r"|^test\.fail$",
        rows=r"\.(?:each|for)$",
    )


JAVASCRIPT = _script("tree_sitter_javascript.language")
TYPESCRIPT = _script("tree_sitter_typescript.language_typescript")
TSX = _script("tree_sitter_typescript.language_tsx")

GO = Language(
    "tree_sitter_go.language",
    {
        "name": "identifier field_identifier package_identifier type_identifier",
        "string": "interpreted_string_literal raw_string_literal",
        "number": "int_literal float_literal",
        "call": "call_expression",
        "arguments": "argument_list",
        "member": "selector_expression qualified_type",
        "list": "literal_value",
        "tuple": "expression_list",
        "pair": "keyed_element",
        "function": "function_declaration method_declaration",
        "lambda": "func_literal",
        "parameters": "parameter_list",
        "block": "block statement_list",
        "declare": "short_var_declaration var_spec const_spec",
        "assign": "assignment_statement",
        "loop": "for_statement",
        "exit": "return_statement continue_statement break_statement",
        "import": "import_declaration",
        "package": "package_clause",
        "splice": "expression_statement parenthesized_expression literal_element range_clause var_declaration"
        " var_spec_list const_declaration parameter_declaration",
    },
    asserts=rf"{_ASSERTS}|(?:^|\.)(?i:require)\.|^(?:t|b|tb)\.(?:Error|Fatal|Fail)|^(?:s|suite|is|c)\."
    r"(?:(?:Not?)?(?:Equal|Nil|Err|Empty|Contains)|True|False|Len)",
    test_name=r"^(?:Test|Fuzz|Example)(?![a-z]|Main$)",
    test_call=r"^(?:t|s|suite)\.Run$",
    skips=r"\.Skip(?:f|Now)?$",
)

RUST = Language(
    "tree_sitter_rust.language",
    {
        "name": "identifier field_identifier type_identifier",
        "string": "string_literal raw_string_literal",
        "number": "integer_literal float_literal",
        "call": "call_expression macro_invocation",
        "arguments": "arguments",
        "tokens": "token_tree",
        "member": "field_expression scoped_identifier",
        "list": "array_expression field_initializer_list",
        "tuple": "tuple_expression tuple_pattern",
        "pair": "field_initializer",
        "function": "function_item",
        "lambda": "closure_expression",
        "parameters": "parameters closure_parameters",
        "class": "mod_item",
        "mark": "attribute",
        "block": "block declaration_list",
        "declare": "let_declaration const_item static_item",
        "assign": "assignment_expression compound_assignment_expr",
        "loop": "for_expression",
        "await": "await_expression",
        "exit": "return_expression continue_expression break_expression",
        "import": "use_declaration",
        "splice": "expression_statement parenthesized_expression attribute_item inner_attribute_item",
        "drop": "mutable_specifier visibility_modifier empty_statement",
    },
    asserts=r"(?:^|[._])assert|^(?:check|verify)(?![a-z])|^(?:panic|unreachable)$|\.(?:unwrap|unwrap_err|expect_err)$",
    test_mark=r"(?:^|[._])test$|^(?:rstest|test_case|quickcheck)$",
    skips=r"^(?:ignore|cfg|cfg_attr|should_panic)$",
    rows=r"^(?:case|test_case)\b",
)

_JUNIT_TESTS = r"(?:^|\.)(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)$"
_JUNIT_SKIPS = r"(?:^|\.)(?:Disabled\w*|Enabled[A-Z]\w*|Ignore|assume[A-Z]\w*)$"
_JUNIT_ROWS = r"Source$"

JAVA = Language(
    "tree_sitter_java.language",
    {
        "name": "identifier type_identifier this",
        "string": "string_literal",
        "number": "decimal_integer_literal decimal_floating_point_literal",
        "call": "method_invocation",
        "arguments": "argument_list annotation_argument_list",
        "member": "field_access scoped_identifier",
        "list": "array_initializer element_value_array_initializer",
        "pair": "element_value_pair",
        "function": "method_declaration constructor_declaration",
        "lambda": "lambda_expression",
        "parameters": "formal_parameters inferred_parameters",
        "class": "class_declaration interface_declaration",
        "mark": "annotation marker_annotation",
        "block": "block class_body interface_body constructor_body",
        "declare": "variable_declarator resource",
        "assign": "assignment_expression",
        "loop": "enhanced_for_statement",
        "catch": "catch_clause",
        "exit": "return_statement continue_statement break_statement",
        "throw": "throw_statement",
        "assert": "assert_statement",
        "import": "import_declaration",
        "package": "package_declaration",
        "splice": "expression_statement parenthesized_expression modifiers local_variable_declaration"
        " field_declaration formal_parameter resource_specification",
        "drop": "throws",
    },
    asserts=rf"{_ASSERTS}|\.andExpect",
    test_name=r"^test[A-Z_]",
    test_mark=_JUNIT_TESTS,
    skips=_JUNIT_SKIPS,
    rows=_JUNIT_ROWS,
)

KOTLIN = Language(
    "tree_sitter_kotlin.language",
    {
        "name": "identifier",
        "string": "string_literal multiline_string_literal",
        "number": "number_literal float_literal",
        "call": "call_expression",
        "arguments": "value_arguments",
        "member": "navigation_expression qualified_identifier",
        "infix": "infix_expression",
        "list": "collection_literal",
        "function": "function_declaration",
        "lambda": "lambda_literal",
        "parameters": "function_value_parameters lambda_parameters",
        "class": "class_declaration object_declaration",
        "mark": "annotation",
        "block": "block class_body function_body",
        "declare": "property_declaration",
        "assign": "assignment",
        "loop": "for_statement",
        "catch": "catch_block",
        "exit": "return_expression",
        "throw": "throw_expression",
        "import": "import",
        "package": "package_header",
        "splice": "parenthesized_expression modifiers annotated_lambda constructor_invocation user_type"
        " value_argument variable_declaration",
        "drop": "visibility_modifier property_modifier",
    },
    asserts=rf"{_ASSERTS}|^coVerify",
    test_mark=_JUNIT_TESTS,
    skips=_JUNIT_SKIPS,
    rows=_JUNIT_ROWS,
)

CSHARP = Language(
    "tree_sitter_c_sharp.language",
    {
        "name": "identifier implicit_parameter",
        "string": "string_literal verbatim_string_literal raw_string_literal interpolated_string_expression",
        "number": "integer_literal real_literal",
        "call": "invocation_expression",
        "arguments": "argument_list attribute_argument_list",
        "member": "member_access_expression qualified_name",
        "list": "initializer_expression collection_expression",
        "function": "method_declaration constructor_declaration local_function_statement",
        "lambda": "lambda_expression",
        "parameters": "parameter_list",
        "class": "class_declaration",
        "mark": "attribute",
        "block": "block declaration_list arrow_expression_clause",
        "declare": "variable_declarator",
        "assign": "assignment_expression",
        "loop": "foreach_statement",
        "with": "using_statement",
        "catch": "catch_clause",
        "await": "await_expression",
        "exit": "return_statement continue_statement break_statement",
        "throw": "throw_statement",
        "import": "using_directive",
        "package": "namespace_declaration file_scoped_namespace_declaration",
        "splice": "expression_statement parenthesized_expression attribute_list local_declaration_statement"
        " field_declaration variable_declaration argument attribute_argument parameter",
        "drop": "modifier",
    },
    asserts=rf"{_ASSERTS}|Assert\.|\.Received",
    test_mark=r"(?:Fact|Theory|(?:^|\.)Test|TestCase|TestCaseSource|TestMethod)(?:Attribute)?$",
    skips=r"^(?:Ignore|Explicit|Skip\w*(?<!Fact)(?<!Theory)(?:\.\w+)?|Assume\.That)$"
    r"|^Assert\.(?:Ignore|Inconclusive|Pass|Skip\w*)$",
    rows=r"^(?:InlineData|TestCase|DataRow|MemberData|TestCaseSource|DynamicData)$",
)

RUBY = Language(
    "tree_sitter_ruby.language",
    {
        "name": "identifier constant instance_variable",
        "string": "string",
        "symbol": "simple_symbol hash_key_symbol",
        "number": "integer float",
        "call": "call",
        "arguments": "argument_list",
        "member": "scope_resolution",
        "list": "array hash string_array symbol_array",
        "pair": "pair",
        "function": "method singleton_method",
        "lambda": "block do_block",
        "parameters": "method_parameters block_parameters",
        "class": "class module",
        "block": "body_statement block_body begin then do",
        "assign": "assignment operator_assignment",
        "loop": "for",
        "catch": "rescue",
        "exit": "return next break",
        "splice": "parenthesized_statements superclass",
        "drop": "empty_statement",
    },
    asserts=rf"{_ASSERTS}|^(?:is_expected|flunk)\b",
    test_name=r"^test_",
    test_call=r"^(?:[xf]?(?:it|specify|example|scenario)|test|its)$",
    group_call=r"^(?:RSpec\.)?[xf]?(?:describe|context|feature)$",
    skips=r"^(?:RSpec\.)?(?:x(?:it|specify|example|scenario|describe|context|feature)|skip|pending|omit)$",
    last_wins=True,
)

_BY_SUFFIX = {
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), JAVASCRIPT),
    **dict.fromkeys(("ts", "mts", "cts"), TYPESCRIPT),
    "py": PYTHON,
    "tsx": TSX,
    "go": GO,
    "rs": RUST,
    "java": JAVA,
    "kt": KOTLIN,
    "cs": CSHARP,
    "rb": RUBY,
}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(path.rpartition(".")[2])


def is_test_file(path: str) -> bool:
    """Whether its name says that the whole file is test code."""
    if path.endswith(".go"):
        return path.endswith("_test.go")
    is_source = language_of(path) or path.rpartition(".")[2].lower() in _SUFFIXES_WITHOUT_TABLE.split()
    return path.endswith(".feature") or bool(is_source and re.search(_TEST_PATH, path))


def may_hold_tests(path: str) -> bool:
    """Rust keeps tests beside the code that they test."""
    return path.endswith(".rs") or is_test_file(path)
