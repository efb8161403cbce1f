"""The names of the networks' layers in checkpoints and bot files of version 1."""

_LAYERS = {
    "compare_card": "first_card_layer",
    "compare_table": "first_table_layer",
    "first_news": "first_broadcast",
    "inform_groups": "broadcast",
    "read_card": "card_encoder",
    "read_group": "group_encoder",
    "read_table": "table_encoder",
    "read_tags": "tag_encoder",
    "second_news": "broadcast",
    "weigh_card": "card_layer",
    "weigh_group": "group_layer",
    "weigh_table": "table_layer",
}


def current_name(stored: str) -> str:
    """Of a weight, such as `network.read_card.bias`."""
    return ".".join(_LAYERS.get(part, part) for part in stored.split("."))
