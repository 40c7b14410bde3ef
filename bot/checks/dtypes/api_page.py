"""The dtypes in an aclnn page's parameter table differ from those that the API takes.

A hand-written API is judged by its support lists, and a generated one by the operator definition, united over chips.
A dtype that the page offers and every chip rejects is P2; one that the page only leaves out is P3.

Left alone: notes below the table that narrow it for one chip, dtypes that such a note adds, cells such as "the same
as self", and parameters whose checks cannot be followed.
"""

from collections.abc import Iterator

from bot.checks.dtypes.comparison import Comparison, Contract, comparison_rule
from bot.checks.dtypes.contracts import DEFINITION, declared_at, support_contract
from bot.operators.api_headers import api_functions
from bot.operators.definition import definition_of
from bot.operators.operator import Operator
from bot.operators.pages import page_descriptions
from bot.operators.prototypes import api_of, stem_of
from bot.operators.support_lists import implementations
from bot.text import Text


def comparisons(operator: Operator) -> Iterator[Comparison]:
    for function, descriptions in page_descriptions(operator).items():
        is_written = function in implementations(operator) or function in api_functions(operator)
        contract = support_contract if is_written else _generated_contract
        for description in descriptions:
            if description.dtype_lists:
                yield Comparison(api_of(function), description, contract(operator, function, description.name))


def _generated_contract(operator: Operator, function: str, parameter: str) -> Contract | None:
    definition = definition_of(operator, api_of(function).removeprefix("aclnn"))
    if not definition:
        return None
    name = next((name for name in (stem_of(parameter), parameter) if definition.variants(name)), None)
    dtypes = definition.dtypes_of(name) if name else None
    return Contract(dtypes, dtypes, DEFINITION, declared_at(definition, name)) if name and dtypes else None


RULE = comparison_rule(
    "api-page-dtypes-differ", comparisons, Text("the API page", "接口文档"), ("docs", "api", "host", "definition")
)
