"""Exit with 0 if this container's API or worker answers and reaches its database."""

import sys
from http import HTTPStatus
from http.client import HTTPConnection  # urllib would go through a proxy named in the environment

if __name__ == "__main__":
    connection = HTTPConnection("127.0.0.1", 8000, timeout=8)
    try:
        connection.request("GET", "/readyz")
        status = connection.getresponse().status
    except OSError as error:
        sys.exit(f"/readyz did not answer: {error}")
    if status != HTTPStatus.OK:
        sys.exit(f"/readyz answered {status}")
