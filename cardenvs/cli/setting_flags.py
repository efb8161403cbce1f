"""The settings of the browser table as flags."""

from functools import cached_property

import click


class WithSettingFlags(click.Command):
    """It receives them as keywords. They are found late, since that imports every game's table."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        params = super().get_params(ctx)
        return [*params[: len(self.params)], *self._setting_flags, *params[len(self.params) :]]

    @cached_property
    def _setting_flags(self) -> list[click.Parameter]:
        from cardenvs.table.web.catalog import offered_games
        from cardenvs.views.tabletop.protocol import tabletop_of

        flags: dict[str, click.Parameter] = {}
        taken = {param.name for param in self.params}
        for game in offered_games():
            for setting in tabletop_of(game).BOX.settings:
                if setting.name in flags or setting.name in taken:
                    continue
                name, option = (
                    setting.name.replace("_", "-"),
                    game.options.model_fields.get(setting.name),
                )
                is_switch = option is not None and option.annotation is bool
                flags[setting.name] = click.Option(
                    [f"--{name}/--no-{name}" if is_switch else f"--{name}"],
                    default=None,
                    metavar=f"[{'|'.join(setting.choices)}]",
                    help=f'({game.name}) Fix "{setting.label}" at every table.',
                )
        return list(flags.values())
