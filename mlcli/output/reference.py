"""Reference tables, made from the declarations of the options."""

from mlcli.core.declarations import describe_type, fields
from mlcli.core.options import Options
from mlcli.core.text import value_label
from mlcli.output.table import Table


def options_table(options: type[Options], title: str = "") -> Table:
    rows = [
        [
            name,
            value_label(each.default),
            f"{each.help.rstrip('.')}. Takes {describe_type(each.type)}.",
        ]
        for name, each in fields(options).items()
    ]
    return Table("options", title, ["option", "default", "meaning"], rows)
