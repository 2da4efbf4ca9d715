"""English words that say nothing of a text's subject."""

_DETERMINERS = (
    "a an the this that these those all another any both each either enough every few least less many more most much "
    "neither no none other others own same several some such whole"
)
_PRONOUNS = (
    "i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers "
    "herself it its itself they them their theirs themselves anyone anything everyone everything nobody noone nothing "
    "someone something who whom whose whoever what whatever which"
)
_PREPOSITIONS = (
    "about above across after against along among amongst around at before behind below beside besides between beyond "
    "by down during except for from in into of off on onto out over per through throughout thru to toward under until "
    "up upon via with within without"
)
_CONJUNCTIONS = (
    "although and as because but if nor or since so than though whereas whether while yet how why when whenever where "
    "wherever whereby wherein"
)
_ADVERBS = (
    "afterwards again almost alone already also always anyhow anyway anywhere beforehand else elsewhere even ever "
    "everywhere formerly further hence here hereby herein however indeed meanwhile moreover namely never nevertheless "
    "not now nowhere often once only otherwise perhaps rather somehow sometime sometimes somewhere still then there "
    "thereafter thereby therefore therein thus together too very well"
)
_VERBS = (
    "am are be been being is was were had has have do done can cannot could may might must should will would "
    "became become becomes becoming seem seemed seeming seems describe find found get give keep made move please put "
    "see show take"
)
_NUMBERS = (
    "one two three four five six seven eight nine ten eleven twelve fifteen twenty forty fifty sixty hundred first "
    "third next last former latter"
)
_SHORT_FORMS = "cant couldnt hasnt co de eg etc ie inc ltd re un"
_FILLER = (
    "using based towards approach paper study new novel propose present result work working looking look interested "
    "want like love keen hoping hope seeking need currently mostly happy glad just really meet people folk talk chat "
    "help offer offering know im lot thing amount bottom detail due full interest name part serious side top"
)

STOP_WORDS = " ".join(
    (_DETERMINERS, _PRONOUNS, _PREPOSITIONS, _CONJUNCTIONS, _ADVERBS, _VERBS, _NUMBERS, _SHORT_FORMS, _FILLER)
)
