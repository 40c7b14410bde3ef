"""A one-rule repository skill, for tests that need a finding but not any particular bundled rule."""

SKILL = {
    ".opcritic/skills/house/SKILL.md": "---\nname: house\ndescription: House rules.\n---\nNever call Unsafe.\n",
    ".opcritic/skills/house/rules.toml": """
[[rule]]
id = "no-unsafe"
language = "cpp"
priority = "P1"
message = "Unsafe is forbidden"
message_zh = "禁止调用 Unsafe"
advice = "Call Safe."
query = '(call_expression function: (identifier) @name (#eq? @name "Unsafe")) @finding'
""",
}


def function(name, *statements):
    return f"void {name}(int size)\n{{\n" + "".join(f"    {statement}\n" for statement in statements) + "}\n"


def places(report):
    return [(finding["path"], finding["line"]) for finding in report["findings"]]
