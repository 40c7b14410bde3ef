"""The dtypes in an aclnn header's `@param` comment differ from those that the function lets through.

The support lists are followed from the first-phase function through its checks, for each tensor, and united over
chips. A dtype that the comment offers and every chip rejects is P2; one that the comment only leaves out is P3.

Left alone: other spellings (FLOAT32, BFLOAT16, FLOAT64), lists that end in "and so on" or name a family, dtypes that
the comment mentions elsewhere for that parameter, parameters whose checks cannot be followed, and omitted dtypes that
an `experimental/` kernel lacks.
"""

from collections.abc import Iterator

from bot.checks.dtypes.comparison import Comparison, comparison_rule
from bot.checks.dtypes.contracts import support_contract
from bot.operators.api_headers import api_functions
from bot.operators.operator import Operator
from bot.text import Text


def comparisons(operator: Operator) -> Iterator[Comparison]:
    for name, function in api_functions(operator).items():
        for description in function.descriptions():
            if description.dtype_lists:
                contract = support_contract(operator, name, description.name)
                yield Comparison(function.prototype.api, description, contract)


RULE = comparison_rule("header-dtypes-differ", comparisons, Text("the header comment", "头文件注释"), ("api", "host"))
