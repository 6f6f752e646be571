from ragcore import AskcourseError


class NotDelivered(AskcourseError):
    def __init__(self, message: str, *, permanent: bool = False) -> None:
        super().__init__(message)
        self.permanent = permanent  # another attempt would be useless, or might arrive as a second copy
