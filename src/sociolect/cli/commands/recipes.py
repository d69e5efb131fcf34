from typing import Annotated

from typer import Argument, Option


def recipes(
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="A recipe or model file to print as TOML.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print as JSON.")] = False,
) -> None:
    """List the built-in recipes, or print one to edit."""
    import shutil
    import textwrap
    from json import dumps
    from pathlib import Path

    from sociolect.model.recipe import Recipe, built_in
    from sociolect.model.stored import load

    if name is None:
        described = {key: Recipe.of(key).description for key in built_in()}
        indent, width = max(map(len, described)) + 2, max(shutil.get_terminal_size().columns, 60)
        lines = (
            textwrap.fill(key.ljust(indent) + text, width, subsequent_indent=" " * indent)
            for key, text in described.items()
        )
        print(dumps(described, indent=2) if json else "\n".join(lines))
        return
    is_model = name not in built_in() and Path(name).is_file() and Path(name).suffix.lower() != ".toml"
    recipe = load(name).recipe if is_model else Recipe.of(name)
    if json:
        print(dumps(recipe.to_table(), indent=2))
    else:
        print(built_in()[name].read_text("utf-8") if name in built_in() else recipe.to_toml(), end="")
