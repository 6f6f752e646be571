"""Tells by name which files in an archive or folder are not course text."""

import re
from pathlib import PurePosixPath

_CLUTTER_FOLDERS = {"__macosx", "__pycache__", "node_modules", "$recycle.bin", "system volume information"}
_CLUTTER_FILES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"}
_NO_TEXT = {
    "An image": "ai apng avif bmp emf eps gif heic heif ico jfif jpeg jpg png psd svg svgz tif tiff webp wmf xcf",
    "An audio file": "aac aif aiff flac m4a mid midi mp3 oga ogg opus wav wma",
    "A video": "3gp avi flv m4v mkv mov mp4 mpeg mpg ogv swf webm wmv",
    "A style sheet": "css less sass scss",
    "A font": "eot otf pfb ttc ttf woff woff2",
    "A compiled program": "apk class dll dmg dylib exe iso jar msi o pyc so wasm whl",
    "A binary data file": "db h5 hdf5 mat npy npz parquet pickle pkl rdata rds sav sqlite sqlite3",
    "A shortcut": "lnk url webloc",
}
_KIND_BY_SUFFIX = {f".{suffix}": kind for kind, suffixes in _NO_TEXT.items() for suffix in suffixes.split()}
# Browsers save a page's scripts beside it, in "Title_files".
_PAGE_SCRIPT = re.compile(r"\.min\.js$|\.(js|css)\.(map|download)$|_files/(.*/)?[^/]*\.js$")


def is_clutter(name: str) -> bool:
    """Whether a path below an archive or folder is something that an operating system or editor left there."""
    parts = [part for part in name.replace("\\", "/").lower().split("/") if part not in ("", ".", "..")]
    if any(part.startswith(".") or part in _CLUTTER_FOLDERS for part in parts):
        return True
    return bool(parts) and (parts[-1] in _CLUTTER_FILES or parts[-1].startswith("~$") or parts[-1].endswith("~"))


def skip_reason(name: str) -> str | None:
    """Why a file in an archive or folder is passed over without a failure, or None if it should be read."""
    if is_clutter(name):
        return "A system or temporary file."
    path = name.replace("\\", "/").lower()
    if kind := _KIND_BY_SUFFIX.get(PurePosixPath(path).suffix):
        return f"{kind}, which is not read."
    if _PAGE_SCRIPT.search(path):
        return "A web page's script or style, which is not read."
    return None
