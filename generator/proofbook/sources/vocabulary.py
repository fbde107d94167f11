"""The words of specs, in the languages that are read. Each is a regular expression over lower-case text."""


def _any(*names: str) -> str:
    return "|".join(names)


_QUALITY = r"security|privacy|performance|accessibility|usability|reliability|compatibility|(?:non[ -]?)?functional"

CRITERIA = _any(
    r"(?:[\w-]+ )?acceptance[ _-]?(?:criterias?|criterion|scenarios?|conditions?)",
    r"acceptance(?: tests?| checklist)?|acs?|criteria",
    rf"(?:new|additional|added|extra|more|further|other|{_QUALITY}) (?:acs?|criteria|criterion)",
    r"(?:功能|非功能|补充|補充)?[验驗]收(?:标准|標準|准则|準則|条件|條件|基线|基線|场景|場景|情境|清单|清單|要求|项)?",
    r"接受(?:标准|標準|准则|準則|条件|條件)",
    r"(?:bdd ?)?(?:受け?入れ?|受諾|受容|承認|検収)(?:基準|条件|シナリオ|テスト)",
    r"(?:인수|수용|승인|수락|검수|허용|합격) ?(?:기준|조건|시나리오|테스트)",
    r"(?:criterios?|escenarios?|condiciones|pruebas) de aceptaci[oó]n(?: \w+)?",
    r"(?:crit[eé]rios?|cen[aá]rios?|condi[cç][oõ]es|testes) de aceit(?:e|a[cç][aã]o)(?: \w+)?",
    r"(?:crit[eèé]res?|sc[eé]narios?|conditions|tests) (?:d['’ ] ?accepta(?:tion|nce|bilit[eé])|de recette)(?: \w+)?",
    r"(?:\w+ )?(?:akzeptanz|abnahme|annahme)[ -]?(?:kriteri(?:en|um)|szenari(?:en|o|os)|bedingungen|tests?)",
    r"(?:\w+ )?(?:(?:критери[ий]|сценари[ий]|условия) (?:при[её]мки|принятия|приемлемости)"
    r"|при[её]мочные (?:критерии|сценарии|тесты))",
)
# `Acceptance criteria for refunds`
CRITERIA_OF = r"for|für|para|pour|для|del?|d[aou]s?|des"
# `Acceptance criteria continued`
CONTINUED = r"continued|cont(?:'?d)?|(?:part |phase |v)?(?:\d+|[ivx]+)"
# Among other words, only a full name tells of criteria.
FULL_CRITERIA = (
    r"acceptance[ _-]?(?:criteria|criterion|scenarios)\b|[验驗]收(?:标准|標準|条件|條件)|受け入れ(?:基準|条件)"
)
# Beside that name, these make a heading one of a report on the criteria: `Coverage of acceptance criteria`.
ABOUT_CRITERIA = _any(
    r"verif|validat|cover|mapp|\bmap\b|trace|status|result|evidence|proof|summary|assess|complian|\bnotes?\b",
    r"\b(?:met|check(?:ed|s)?|tests?|tasks)\b|(?<!in )(?<!after )(?<!from )(?<!during )\breview\b|验证|覆盖|对照|映射",
)
# The names, as plain text, whose misspellings are read too. Each such misspelling keeps one of the parts.
USUAL_CRITERIA = (
    *("acceptance criteria", "acceptance criterion", "acceptance scenarios", "acceptance conditions"),
    *("acceptance", "criteria", "验收标准", "驗收標準", "受け入れ基準", "受け入れ条件", "критерии приемки"),
    *("criterios de aceptación", "critérios de aceitação", "critérios de aceite", "critères d'acceptation"),
    *("akzeptanzkriterien", "abnahmekriterien"),
)
PART_OF_CRITERIA = r"\bac+e|c[ei]pt|pt[ae]n|[ck]r[ie]t|teria|terien|akzep|abnahm|крит|при[её]м|^[验驗]收|^受け"

DEFINITION_OF_DONE = _any(
    r"definition of done|dod|完成的?定[义義]|完了の定義|완료의? ?정의",
    r"definici[oó]n de (?:hecho|terminado)|defini[cç][aã]o de pronto|d[eé]finition de (?:fini|terminé)",
    r"определение готовности",
)
# Beside the criteria these are a product's goals. Under a criteria heading they are a group of its criteria.
SUCCESS_CRITERIA = _any(
    r"success criteria|成功(?:标准|標準|基準)",
    r"성공 ?기준|criterios de [eé]xito|crit[eé]rios de sucesso|critères de succès|erfolgskriterien|критерии успеха",
)
NEVER_CRITERIA = _any(
    SUCCESS_CRITERIA,
    r"evaluation contract|expected evidence|scorer focus|builder notes",
    r"out of scope|non-?goals|非目标|范围外|範圍外",
    r"fuera del? alcance|fora d[eo] escopo|hors périmètre|nicht-ziele|не цели",
)
TASKS = r"(?:implementation |sub)?tasks|implementation plan|子?任务|tareas|tarefas|tâches|aufgaben|задачи"
ASIDE = _any(
    r"(?:\w+ )?notes?|files|dependencies|depends on|references|links|design|context|risks",
    r"(?:open )?questions|implementation(?: \w+)?|user story|备注|備註|说明|說明|依赖|依賴|文件|参考|用户故事",
    r"비고|참고|notas?|remarques?|hinweise?|notizen|примечани[ея]|заметки",
)
# After checkboxes, plain bullets under these are notes too.
LIKE_ASIDE = _any(
    r"examples?(?: \w+)?|hints?|tips?|background|rationale|assumptions|see also|not in scope|notes? (?:for|on|to) .+",
    r"related(?: cards| issues| stories| work)?|files (?:to \w+|\w+ed)|\w+ed files",
)
# Beside a criteria label, these go on with its criteria.
MORE_CRITERIA = _any(
    r"(?:edge|corner|error|failure|negative|boundary)[ -](?:cases?|handling|paths?|conditions|scenarios?)(?: .+)?",
    rf"(?:on|when|if|while|with|without|unless) .+|{_QUALITY}|windows|linux|macos|ios|android|mobile|desktop",
    r"(?:happy|unhappy|sad) paths?|errors|(?:边界|邊界|异常|異常)(?:情况|情況|条件|條件|场景|場景|处理|處理)",
)
# As a heading beside a criteria heading, these name more cases too.
MORE_CASES = _any(
    MORE_CRITERIA,
    r"(?!use |test )(?:[\w&-]+ ){0,3}cases",
    r"(?:more|additional|other|further|extra) (?:scenarios|requirements|conditions)|must[ -]haves?|also required",
    rf"(?:{_QUALITY}) requirements|nfrs?|非功能性?(?:需求|要求)|非機能要件|비기능 ?요구 ?사항",
    r"(?:added|additions?|amendments?|addend(?:um|a))(?: (?:after|during|in|from|by|on|since|later)\b.*)?",
    r"エッジケース|異常系|엣지 ?케이스|예외 ?(?:상황|처리)|casos (?:l[ií]mite|extremos|de borda)",
    r"cas limites|(?:rand|grenz|sonder|fehler)fälle|(?:граничные|крайние) случаи",
)
# Criteria say these again, so their demands are not lost.
RESTATED = r"(?:functional )?requirements|user stories"
# Found anywhere in a heading or label: its checkboxes are things for the builder to do.
LIKE_TASKS = _any(
    r"task|to.?do|\bplan|check|\bsteps?\b|\btest|review|verif|validat|follow.?up|prerequisite|\bbefore\b|rollout",
    r"任务|任務|计划|計劃|检查|测试|测验|验证|步骤|待办|タスク|手順|テスト|チェック|작업|테스트|체크",
)
# Outside a criteria section, a checkbox under such a name may well be a criterion.
PERHAPS_CRITERIA = r"(?!search|filter|sort|select|match|task)(?:[\w-]+ ){1,2}(?:criteria|criterion)|[\w-]+ acs?"
# Under a criteria heading, a sentence with one of these demands something, unless it only speaks of the list.
DEMAND = _any(
    r"\b(?:must|shall|should|ha(?:s|ve) to|needs? to|may not|cannot)\b|必须|必須|不得|应当|應當|なければ|해야",
    r"\b(?:deben?|devem?|doit|doivent|muss|müssen|долж(?:ен|н[аоы]))\b",
)
OF_THE_LIST = _any(
    r"\b(?:the following|these|they|acs?|scenarios?|conditions|testable|verifiable)\b|\b(?:below|above)\b(?! \S*\d)",
    r"\b(?:all|each|every \w+|each \w+) (?:must|should)\b(?: \w+)? (?:pass|hold|met|true|ticked|checked)\b",
    r"\bconsidered (?:done|complete)|crit[eéè]r|kriteri|критери|bedingungen|condiciones|验收",
    r"以下|下列|如下|次の|다음|siguientes|seguintes|suivant|folgend|следующ|[:：][*_]*$",
)
_WORK = r"(?:change|fix|patch|pr|pull request|diff|card|story|ticket|task|job|work|refactor(?:ing)?|one-liner)"
_EFFORT = r"(?:(?:very|fairly|pretty|quite|relatively) )?(?:small|tiny|minor|quick|simple|easy|trivial|straightforward)"
# A whole sentence about the size of the work, or about who should look at it, asks nothing of the product.
OF_THE_WORK = _any(
    rf"(?:this|it|that|(?:this|the) {_WORK}) should (?:only |just )?be an? (?:{_EFFORT},? )*(?:[\w-]+ )?{_WORK}",
    rf"(?:this|the) {_WORK} should (?:be|stay) {_EFFORT}(?: and {_EFFORT})?",
    rf"(?:this|it|(?:this|the) {_WORK}) should be {_EFFORT} to (?:do|fix|implement|review)",
    rf"(?:this|(?:this|the) {_WORK}) should(?: only| not|n['’]t)? take "
    rf"(?:long|(?:[\w-]+ ){{1,4}}(?:day|hour|sprint)s?)",
    r"we (?:should|need to) (?:discuss|talk|ask|revisit)(?: (?!and |but |must |should )[\w-]+)*",
)
REQUIREMENTS = (
    r"requirements|user stories|需求|要件|요구 ?사항|requisitos|requerimientos|exigences|anforderungen|требования"
)

SCENARIO = (
    r"scenario(?: outline| template)?|场景|場景|シナリオ|시나리오|escenario|cen[aá]rio|scénario|szenario|сценарий"
)
GIVEN = r"given|dad[oa]s?|[eé]tant donnée?s?|angenommen|gegeben|дано|допустим"
WHEN = r"when|cuando|quando|quand|lorsque|wenn|когда"
THEN = r"then|entonces|ent[aã]o|alors|dann|тогда"
AND = r"and|but|y|pero|e|mas|et|mais|und|aber|и|но"
STEP = _any(GIVEN, WHEN, THEN, AND, "假如|假设|当|那么|并且")

# Found anywhere in a heading, a label or a key: the spec has criteria, though under a name that is not read.
LIKE_CRITERIA = _any(
    r"accepta?[ne]|acceptati|(?<!success )crit[eéè]r[ie]|kriteri|критери|\bacs?\b|checklist|done when",
    r"[验驗]收|受け?入|完了条件|完成(?:标准|標準|条件)|(?:인수|수용|승인|수락|완료) ?(?:기준|조건)",
    r"aceptaci|aceita[cç]|akzeptanz|abnahme|при[её]мк",
    SCENARIO,
)
