"""Words that questions have whatever they are about, and that no name should begin or end with."""

from evalsvc.scoring.judges.embedded.words import FUNCTION_WORDS

BY_LANGUAGE = {
    "en": "able after again ago all already am anything because before came cant come didnt doesnt doing done dont "
    "during each even explain find get gets getting give go goes going gone got gotten happen happened "
    "happening having hello help here hey hi im just keep know let like long look looks made make many me more "
    "most much must my need needed needs no not now off ok okay one only other out over please possible really "
    "said say says see seem seems show showing shows something still sure take takes taking tell thank thanks "
    "think through today too tried try trying up us use used using very want wanted way went whats why wont yes "
    "yesterday yet",
    "de": "aber als auf aus bei bekomme bitte das dass dem den der des ein eine einem einen einer es für gibt habe "
    "hat ich ihr ihre im ist kann können man mein meine meinem meinen meiner mich mir mit möchte muss nach nicht noch "
    "oder sich sie sind und vom von wann warum welche wer werden wie wir wird wo wurde zu zum zur die",
    "es": "al como cómo con cuál cuándo cuánto de del dónde el en es está hacer hay la las lo los mi mis necesito "
    "para por puede puedo que qué quiero se su tengo un una",
    "fr": "au aux avec ce combien comment dans des du est est-ce et faire il je le les ma mes mon ne où par pas peut "
    "peux pour pourquoi puis-je quand quel quelle qui sont sur une veux vous",
    "it": "che ci cosa da dei della di dove gli ho mia mio non per perché posso quando quanto sono vorrei",
    "nl": "dat een het hoe ik kan met mijn naar niet op te van voor waar waarom wanneer wat zijn",
    "pt": "ao com em eu foi meu minha na não onde os qual quero um uma",
    "ru": "где для за из как какой когда ли мне могу можно мой мою моя на не от по почему что это",
}
FILLER = FUNCTION_WORDS | {word for words in BY_LANGUAGE.values() for word in words.split()}
