"""The applications. Each one's folder has its jobs, its content and its pinned packages."""

from first_meeting.application import Application
from first_meeting.apps.calibre_web import CalibreWeb
from first_meeting.apps.flaskbb import FlaskBB
from first_meeting.apps.hexo import Hexo
from first_meeting.apps.label_studio import LabelStudio
from first_meeting.apps.roundup import Roundup
from first_meeting.apps.shuup import Shuup

APPLICATIONS: dict[str, Application] = {
    application.name: application
    for application in (Shuup(), FlaskBB(), Roundup(), CalibreWeb(), LabelStudio(), Hexo())
}
