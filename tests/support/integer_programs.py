"""Random integer functions whose behaviour C++ defines, but for division by zero and signed overflow."""

TYPES = ("bool", "int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t")
LITERALS = (
    *(
        "0",
        "1",
        "2",
        "3",
        "7",
        "32",
        "100",
        "255",
        "1000",
        "65535",
        "1U",
        "5U",
        "9L",
        "64UL",
        "010",
        "0xFF",
        "(-1)",
        "(-7)",
    ),
    *(
        "2147483647",
        "2147483648",
        "0x80000000",
        "4294967295U",
        "4294967296",
        "9223372036854775807",
        "0xFFFFFFFFFFFFFFFF",
    ),
)
OPERATORS = ("+", "-", "*", "/", "%", "&", "|", "^", "<", "<=", "==", "!=", "&&", "||", "+", "-", "*", "/")


def _expression(rng, first, second, third):
    return rng.choice(
        [
            *[f"({first} {rng.choice(OPERATORS)} {second})"] * 6,
            f"({rng.choice('-~!')}{first})",
            f"({first} >> {rng.randrange(32)})",
            f"(static_cast<uint{rng.choice((32, 64))}_t>({first}) << {rng.randrange(32)})",
            f"static_cast<{rng.choice(TYPES)}>({first})",
            f"({first} ? {second} : {third})",
            f"std::{rng.choice(('min', 'max'))}<{rng.choice(TYPES[1:])}>({first}, {second})",
        ]
    )


def function(rng, name):
    """One operator a statement where it can overflow, since g++ folds and narrows larger expressions unchecked."""
    names = [f"v{index}" for index in range(4)]
    lines = [f"{rng.choice(TYPES[1:])} {variable} = {rng.choice(LITERALS)};" for variable in names]
    for index in range(rng.randrange(2, 7)):
        target, source = rng.sample(names[:4], 2)
        lines.append(f"auto t{index} = {_expression(rng, *rng.sample(names, 3))};")
        names.append(f"t{index}")
        lines.append(
            rng.choice(
                [
                    f"{target} = t{index};",
                    f"{target} {rng.choice('&|^/%')}= t{index};",
                    f"if (t{index} > {source}) {{ {target} = {source}; }} "
                    f"else {{ {target} ^= {rng.choice(LITERALS)}; }}",
                    f"for (int i = 0; i < 3; ++i) {{ auto next = {target} * {source}; "
                    f"{target} = next; if (t{index}) break; }}",
                    f"switch (t{index} & 3) {{ case 0: {target} = 5; case 1: {target} |= 2; break; "
                    f"default: {source} = 0; }}",
                ]
            )
        )
    digest = " ^ ".join(f"static_cast<uint64_t>({variable}) * {2 * index + 1}" for index, variable in enumerate(names))
    sizes = " + ".join(f"sizeof({variable}) * {index + 1}" for index, variable in enumerate(names))
    return "\n    ".join([f"uint64_t {name}()\n{{", *lines, f"return ({digest}) + {sizes};"]) + "\n}\n"
