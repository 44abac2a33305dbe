class RunCutter:
    def __init__(
        self,
        table: bytes,
        shortest: int,
        starts_at_boundary: bool,
        ends_at_boundary: bool,
    ) -> None: ...
