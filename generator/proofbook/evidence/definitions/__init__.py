"""Test definitions, read from source with tree-sitter. Nothing here reads a file or asks git: it is given bytes.

Callers use `languages.may_hold_tests`, `index.Definition`, `index.DefinitionIndex`, `edits.DefinitionEdits` and
`edits.Fate`. No module imports tree-sitter until it has a file to parse.
"""
