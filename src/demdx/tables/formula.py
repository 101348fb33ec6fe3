"""The formulas of a mapping: arithmetic and conditions on whole columns, in Python's notation.

True is 1 and false is 0. What depends on a missing value is missing, so `0 and null` is 0.
Formulas are parsed and interpreted here, never executed.
"""

import ast
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demdx.arrays import Floats

LONGEST, DEEPEST = 1000, 40


def _test(compare: Callable[..., Any]) -> Callable[..., Any]:
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, compare(a, b))


def _and(a: Any, b: Any) -> Any:
    return np.where((a == 0) | (b == 0), 0, a * b * 0 + 1)


def _not(a: Any) -> Any:
    return _test(np.equal)(a, 0)


def _over_all(combine: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda *columns: functools.reduce(combine, columns)


OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.USub: np.negative,
    ast.Not: _not,
    ast.And: _over_all(_and),
    ast.Or: _over_all(lambda a, b: _not(_and(_not(a), _not(b)))),
    ast.Eq: _test(np.equal),
    ast.NotEq: _test(np.not_equal),
    ast.Lt: _test(np.less),
    ast.LtE: _test(np.less_equal),
    ast.Gt: _test(np.greater),
    ast.GtE: _test(np.greater_equal),
}
OF_ONE: dict[str, Callable[..., Any]] = {"floor": np.floor, "known": lambda a: 1.0 - np.isnan(a)}
OF_MANY: dict[str, Callable[..., Any]] = {
    "min": _over_all(np.minimum),
    "max": _over_all(np.maximum),
    "first": _over_all(lambda a, b: np.where(np.isnan(a), b, a)),
    "any": lambda *flags: _over_all(np.fmax)(*(_test(np.equal)(flag, 1) for flag in flags)),
}


def names_in(formula: str) -> list[str]:
    """List the columns that `formula` uses. Raise `ValueError` if it is no formula."""
    names: list[str] = []

    def note(name: str) -> Floats:
        names.append(name)
        return np.zeros(1)

    evaluate(formula, note, 1)
    return list(dict.fromkeys(names))


def evaluate(formula: str, column: Callable[[str], NDArray[Any]], rows: int) -> Floats:
    if len(formula) > LONGEST:
        raise ValueError(f"A formula may have {LONGEST} characters. Split it under `working`.")
    try:
        tree = ast.parse(" ".join(formula.split()), mode="eval")
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError(f"'{formula}' is not a formula.") from None
    with np.errstate(all="ignore"):
        values = np.full(rows, _value(tree.body, column, 0), float)
    return np.where(np.isinf(values), np.nan, values)


def _value(node: ast.expr, column: Callable[[str], NDArray[Any]], depth: int) -> Any:
    if depth > DEEPEST:
        raise ValueError(f"A formula may nest {DEEPEST} deep. Split it under `working`.")

    def each(*nodes: ast.expr) -> list[Any]:
        return [_value(child, column, depth + 1) for child in nodes]

    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Name(id=name):
            return np.nan if name == "null" else np.asarray(column(name), float)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in OPERATORS:
            return OPERATORS[type(op)](*each(left, right))
        case ast.UnaryOp(unary, operand) if type(unary) in OPERATORS:
            return OPERATORS[type(unary)](*each(operand))
        case ast.BoolOp(logical, operands):
            return OPERATORS[type(logical)](*each(*operands))
        case ast.Compare(left, [ast.In()], [ast.Tuple([_, *_] as options)]):
            subject, *codes = each(left, *options)
            return OPERATORS[ast.Or](*(OPERATORS[ast.Eq](subject, code) for code in codes))
        case ast.IfExp(test, body, orelse):
            condition, chosen, otherwise = each(test, body, orelse)
            return np.where(np.isnan(condition), np.nan, np.where(condition, chosen, otherwise))
        case ast.Call(ast.Name(id=name), [argument], []) if name in OF_ONE:
            return OF_ONE[name](*each(argument))
        case ast.Call(ast.Name(id=name), [_, *_] as arguments, []) if name in OF_MANY:
            return OF_MANY[name](*each(*arguments))
    functions = ", ".join([*OF_ONE, *OF_MANY])
    raise ValueError(
        f"'{ast.unparse(node)}' cannot be in a formula, which has numbers, names, + - * /, "
        f"comparisons, and, or, not, in, if-else and the functions {functions}."
    )
