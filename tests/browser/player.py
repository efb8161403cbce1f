"""Someone at the page, who knows no rules and presses what stands out."""

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
PATIENCE = 60_000  # milliseconds, for a loaded machine

# In the order of preference.
INVITING = (
    ".picker .go",
    ".picker .pick",
    '.offers [data-offer="spread"]',
    ".offers .go:not([data-offer='pass'])",
    ".card.legal:not([aria-pressed])",
    ".offers .go",
    ".card.legal",  # only selects it
)
# What is on show while a move is under way is about to vanish.
_FIRST_ON_SHOW = """
    selectors => !window.awaitsAnswer && selectors.find(one => document.querySelector(one))
"""
# Each move is held up, so that a test that does not wait for its answer fails on any machine.
_WATCH_THE_SOCKET = """
    window.answers = window.updates = 0;
    window.WebSocket = class extends WebSocket {
        constructor(address) {
            super(address);
            window.socket = this;
            this.addEventListener("message", ({ data }) => {
                window.awaitsAnswer = false;
                window.answers++;
                if (JSON.parse(data).type === "update") window.updates++;
            });
        }
        send(message) {
            window.awaitsAnswer = true;
            setTimeout(() => super.send(message), 60);
        }
    };
"""


class Player:
    def __init__(self, context, url):
        context.set_default_timeout(PATIENCE)
        context.add_init_script(_WATCH_THE_SOCKET)
        self.page = page = context.new_page()
        self.has_touch = page.viewport_size == PHONE["viewport"]
        self.problems = problems = []

        def note_request(request):
            if not request.url.removeprefix("blob:").startswith(url):
                problems.append(f"asked for {request.url}")

        def note_console(message):
            if message.type == "error" and "status of 400" not in message.text:
                problems.append(message.text)

        page.on("request", note_request)
        page.on("console", note_console)
        page.on("pageerror", lambda error: problems.append(str(error)))

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, target):
        """Near the corner, which is all that shows of a card in a full hand."""
        target = self.page.locator(target).first if isinstance(target, str) else target
        (target.tap if self.has_touch else target.click)(position={"x": 14, "y": 20})

    def set_up(self, title, seats=("", "easy"), names=(), choices=()):
        page = self.page
        self.press(page.get_by_role("region", name=title).get_by_role("button", name="Set up"))
        page.locator(f'[name="seats"][value="{len(seats)}"]').check()
        for number, sitter in enumerate(seats, 1):
            page.get_by_label(f"Seat {number}", exact=True).select_option(sitter)
        for number, name in enumerate(names, 1):
            page.get_by_label(f"Name for seat {number}").fill(name)
        for choice in choices:
            page.get_by_role("radio", name=choice, exact=True).last.check()
        self.press(self.button("Start"))

    def hand(self):
        self.page.wait_for_function(_FIRST_ON_SHOW, arg=['.hand[aria-busy="false"]'])
        pictures = self.page.locator(".near .hand img")
        return pictures.evaluate_all("pictures => pictures.map(picture => picture.alt)")

    def on_show(self, selectors):
        return self.page.evaluate(_FIRST_ON_SHOW, list(selectors))

    def move(self, selector, watchers=()):
        """Press it, and wait until this page and the watchers' know what came of it."""
        answers = self.page.evaluate("answers")
        self.press(selector)
        if selector == INVITING[-1]:
            self.page.wait_for_selector('.card[aria-pressed="true"]')
            return
        self.page.wait_for_function("before => answers > before", arg=answers)
        updates = self.page.evaluate("updates")
        for watcher in watchers:
            watcher.page.wait_for_function("count => updates >= count", arg=updates)

    def play_until(self, goal=".ending"):
        selectors = [goal, *INVITING]
        while (
            found := self.page.wait_for_function(_FIRST_ON_SHOW, arg=selectors).json_value()
        ) != goal:
            self.move(found)
