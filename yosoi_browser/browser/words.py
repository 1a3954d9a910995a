"""Word lists for what pages show and call, as regular expressions that JavaScript reads too."""

import re

ANALYTICS_AND_ADVERT_HOSTS = """
2mdn.net 3lift.com adform.net adnxs.com adroll.com adsafeprotected.com adservice.google.com
adsrvr.org ads-twitter.com ads.linkedin.com amazon-adsystem.com amplitude.com analytics.google.com
analytics.tiktok.com analytics.twitter.com bat.bing.com bidswitch.net browser-intake-datadoghq.com
browser-intake-datadoghq.eu bugsnag.com casalemedia.com chartbeat.com chartbeat.net clarity.ms
cloudflareinsights.com connect.facebook.net crazyegg.com criteo.com criteo.net ct.pinterest.com
demdex.net doubleclick.net doubleverify.com fullstory.com google-analytics.com googleadservices.com
googlesyndication.com googletagmanager.com googletagservices.com heap.io heapanalytics.com
hm.baidu.com hotjar.com hotjar.io hs-analytics.net i.posthog.com indexww.com ingest.sentry.io
ingest.de.sentry.io ingest.us.sentry.io kissmetrics.com logrocket.io lr-ingest.io matomo.cloud
mc.yandex.com mc.yandex.ru mixpanel.com moatads.com mouseflow.com nr-data.net omtrdc.net openx.net
outbrain.com parsely.com plausible.io pubmatic.com quantserve.com rubiconproject.com
scorecardresearch.com api.segment.io cdn.segment.com simpleanalyticscdn.com smartadserver.com
snap.licdn.com statcounter.com stats.wp.com taboola.com teads.tv tr.snapchat.com usefathom.com
"""
_HOSTS = "|".join(host.replace(".", r"\.") for host in ANALYTICS_AND_ADVERT_HOSTS.split())
BACKGROUND_URL = re.compile(
    rf"^\w+://(?:(?:[^/]*\.)?(?:{_HOSTS})(?::\d+)?(?:/|$)"
    r"|www\.facebook\.com/tr\b|www\.google\.\w+/(?:pagead|ccm)/)"
)


def is_third_party_tracker(url: str, page_url: str) -> bool:
    """On such a company's own site, its hosts serve the page."""
    return bool(BACKGROUND_URL.match(url)) and not BACKGROUND_URL.match(page_url)


# Libraries that stand in for a WebSocket by polling these addresses.
SOCKET_PATH = re.compile(r"/(?:socket\.io|sockjs|signalr|cometd)\b", re.IGNORECASE)
# A path like this may be a channel, or a calendar's events. It is waited for like any other.
CHANNEL_PATH = re.compile(
    r"long[-_]?poll|(?<![a-z])(?:poll(?:ing)?|subscribe|listen|heartbeat|keep[-_]?alive|sse|comet"
    r"|events?|stream|updates|changes|notifications|watch|wait|live)(?:\.\w+|/)?$",
    re.IGNORECASE,
)

LOADING_WORD = (
    "loading|please wait|one moment|fetching|searching|processing|preparing|connecting"
    "|wird geladen|lädt|bitte warten|chargement|cargando|caricamento|carregando|laden|laddar"
    "|ładowanie|загрузка|加载中|載入中|読み込み中|로딩"
)
LOADING_TEXT = (
    rf"^(?:(?:{LOADING_WORD}).{{0,40}}(?:\.\. ?\.?|…)|loading|please wait\.?|加载中|読み込み中)$"
)
LOADING_CLASS = (
    r"(?<![a-z]|not-|no-|lazy-)(?:loading|(?:pre)?loader|spinner|skeleton|shimmer"
    r"|(?:animate|fa)-(?:spin|pulse)|placeholder-(?:glow|wave))(?![a-z]|-(?:done|complete))"
)

CONSENT_TOPIC = "cookie|consent|gdpr|your privacy|einwillig|datenschutz|traceurs|ciasteczk"
REFUSAL = (
    r"^(?:(?:i )?(?:reject|decline|refuse|deny|disagree|do not (?:accept|agree|consent))"
    r"(?: (?:all|optional|non-essential|additional|and close))*(?: cookies)?|no,? thanks"
    r"|(?:(?:use|accept|allow) )?"
    r"(?:only (?:strictly )?(?:necessary|essential|required)(?: cookies)?"
    r"|(?:strictly )?(?:necessary|essential|required)(?: cookies)? only)"
    r"|continue without (?:accepting|agreeing)|(?:alles? )?(?:cookies )?ablehnen"
    r"|nur (?:notwendige|essenzielle|erforderliche)(?: cookies)?(?: akzeptieren)?"
    r"|(?:tout )?refuser(?: tout)?|continuer sans accepter|rechazar(?: tod[oa]s?)?"
    r"|rifiuta(?: tutt[oi])?|(?:rejeitar|recusar)(?: tudo| todos)?"
    r"|(?:alles )?(?:weigeren|afwijzen)"
    r"|avvisa(?: alla)?|afvis(?: alle)?|odrzuć(?: wszystk(?:o|ie))?|отклонить(?: все)?)[.!]?$"
)
# The "reject" buttons of widely used consent managers, for the languages not listed above.
REFUSAL_BUTTONS = """
#onetrust-reject-all-handler .ot-pc-refuse-all-handler #CybotCookiebotDialogBodyButtonDecline
#didomi-notice-disagree-button .didomi-continue-without-agreeing [data-testid="uc-deny-all-button"]
#truste-consent-required .cky-btn-reject .cmplz-deny .cc-deny .cm-btn-decline .cn-decline
.osano-cm-denyAll .iubenda-cs-reject-btn .sp_choice_type_REJECT_ALL .fc-cta-do-not-consent
#tarteaucitronAllDenied2 #axeptio_btn_dismiss #cookiescript_reject .cmpboxbtnno
"""

LOAD_MORE = (
    r"^\W*(?:(?:load|show|view|see) (?:\d+ )?(?:more|older)(?: \w+){0,2}|more(?: results| items)"
    r"|(?:mehr|weitere)(?: \w+)? (?:laden|anzeigen)|(?:voir|afficher|charger) plus(?: \w+){0,2}"
    r"|(?:cargar|ver|mostrar|carregar) (?:más|mais)|(?:carica|mostra) altr[oi]|meer (?:laden|tonen)"
    r"|показать ещ[её]|加载更多|もっと見る)[\W\d]*$"
)
