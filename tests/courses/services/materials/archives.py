import io
import zipfile

# A Common Cartridge with a page for everyone and an answer key for instructors.
EXPORT = {
    "imsmanifest.xml": """<manifest xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1">
      <organizations><organization><item><item><title>Week 2</title>
        <item identifierref="notes"><title>Exam rooms</title></item>
      </item></item></organization></organizations>
      <resources>
        <resource identifier="notes" type="webcontent" href="notes.md"><file href="notes.md"/></resource>
        <resource identifier="key" type="webcontent" href="key.md">
          <metadata><lom><educational><intendedEndUserRole><value>Instructor</value></intendedEndUserRole>
          </educational></lom></metadata><file href="key.md"/>
        </resource>
        <resource identifier="logo" type="webcontent" href="logo.png"><file href="logo.png"/></resource>
      </resources></manifest>""",
    "notes.md": "The exam is in room Z91.",
    "key.md": "The answer to problem one is 42.",
    "logo.png": "not text",
}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()
