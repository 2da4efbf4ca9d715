"""The words that make a group sensitive, by subject. A wrong guess costs little, so a doubtful word is on the list.

A star stands for any letters, and an underscore for a space. Accents and case do not count. Each subject starts with
English and the stems that many languages share. Other European languages follow, and then those of Asia.
"""

WORDS = {
    "health": """
        health mental mentalhealth* wellbeing well_being wellness *therapy *terapia *therapie anxi* *depres*
        *burnout* *adhd* adhs tdah *autis* asperger* dyslex* dysprax* dyscalc* tourette* *neurodiv* neurospicy
        *disab* diversability *deaf* blind chronic* chronisch* chronique* cronic* *cancer* *diabet* hiv aids
        *covid* *illness* *disease* *disorder* syndrom* spoonie* sober* sobri* addict* alcoholic* recovering
        in_recovery 12_step* 12step* al_anon friends_of_bill smoking grief griev* bereave* *menopaus* pregnan*
        expecting *fertility ivf miscarriage* postpartum postnatal breastfeed* weightloss weight_loss obesity
        ozempic survivor* suicid* trauma* ptsd ocd bipolar* schizo* psychiatr* psychisch* panic_attack*
        insomnia* migrain* epilep* asthma* allerg* celiac* coeliac* crohn* ibs ibd lupus apnea eczema patients
        t1d baby_loss pcos *itis *algia endometrio* *sclerosis autoimmun* parkinson* alzheimer* dementia chemo
        leuk* lymphoma* tumor* tumour* dialysis transplant* tinnitus stutter* stammer* anorexi* bulimi* amputee*
        wheelchair* impair* hard_of_hearing hearing_loss low_vision sight_loss back_pain sick_leave
        medical_leave support_group* peer_support aa_meeting* recovery rehab ttc trying_to_conceive egg_freez*
        surroga* special_needs nd_folk* nd_at t2d pmdd arthriti* injur* hospice* palliativ* counseling
        counselling narcotics gambling self_help living_with *gesundheit* *behinder* *krank* *krebs*
        *selbsthilfe* suchthilfe suchtberatung wechseljahre gehorlos* schwanger* trauer* rollstuhl* sante
        handicap* maladie* deuil grossesse salud discapac* diversidad_funcional enfermedad* ansiedad* embarazo
        saude deficiencia* doenca* pcd salute malatti* *gezondheid* zdrowi* niepelnospraw* *halsa sundhed*
        *terveys saglik* engelli* здоров* инвалид* депресс*
        健康 障害 障がい 残障 抑郁 うつ メンタル 闘病 건강 장애인 우울
    """,
    "faith": """
        faith* *faith religi* spiritual* *church* bible* biblia* bibbia biblic* scripture* pray*
        worship* gospel jesus christ christian* catholi* catoli* cattoli* protestant* evangel*
        baptist* methodist* anglican* lutheran* pentecost* quaker* orthodox* adventist* jehovah*
        mormon* lds latter_day rosary sabbath purim navratri alevi* lent chaplain* believer*
        *muslim* musulman* islam* ramadan iftar eid jumm* juma* quran koran mosque* masjid hijab*
        halal salaam jew jews jewish judais* torah shabbat shabbos synagog* kosher passover hanukkah
        chanukah yom_kippur rosh_hashana* shalom hindu* diwali puja sikh* gurdwara jain jains buddh*
        budis* dharma sangha bahai zoroastr* atheis* agnostics humanist* pagan* wicca* *kirche*
        *gebet* bibel* christen christenen christlich* katholi* glaube* moschee* judisch* juden*
        andacht* gottesdienst* chretien* priere* eglise* juif* juive* cristian* iglesia* oracion*
        judio* judia* igreja* oracao cristao* muculman* preghier* chiesa ebrei ebraic* moslim* kerk*
        gebed* joods* modlitw* kosciol* katolic* kyrk* kristna kristen namaz православ* христиан*
        мусульм* молитв* церк* 宗教 基督 佛教 仏教 教会 聖書 圣经 穆斯林 キリスト イスラム 교회 기독 불교 신우회
    """,
    "sexuality or gender": """
        *lgb* glbt* lsbt* lhbt* hbtq* *queer* gay gays gaymer* gayglers lesbi* sapphic* *sexual* *sexuel*
        intersex* trans transgender* transfolk* *nonbinary* non_binary enby enbies transitioning
        transition_support asexual* ace_spec* two_spirit they_them pronouns same_sex aromantic* coming_out
        out_at out_in out_and outand* drag_queen* pride* rainbow* stonewall polyamor* gender* *women* woman
        womxn ladies girl* female* feminis* moms mums mothers sisterhood *schwul* lesben* *regenbogen* *frauen*
        femmes fierte* arc_en_ciel mujer* orgullo arcoiris arco_iris mulher* orgulho donne arcobaleno vrouwen*
        regenboog* regnbag* regnbue* roze kobiet* tecz* kvinn* kvinde* kadin* лгбт* женщин* женск* 女性 同志 彩虹
        レインボー 여성 퀴어
    """,
    "ethnicity": """
        black blacks blackin* blackat* bipoc poc bame of_color of_colour melanin juneteenth hbcu*
        mixed_race multiracial ethni* etni* racial* racis* antiracis* caste dalit* minorit*
        underrepresented immigra* inmigra* migrant* refugee* diaspora* heritage latinx latino*
        latina* latine chican* hispan* somos unidos asian* aapi desi desis african* afro* caribbean
        arab arabs indigen* aboriginal* first_nations first_peoples native_american* maori pasifika
        islander* inuit roma romani kurd* tamil* *americans indians filipino* nigerians koreans
        mexicans palestin* israel* zionis* migrationshintergrund rassis* gefluchtete* sinti gitan*
        negritude noirs negros negras pretos pretas мигрант* диаспор* 华人 民族
    """,
    "unions": """
        union unions unioni* tradeunion* strike* picket* solidari* works_council*
        collective_bargaining shop_steward* labor_organi* labour_organi* workers_united
        workers_collective tech_workers teamster* seiu cwa uaw unison gmb *betriebsrat*
        *personalrat* mitarbeitervertretung *gewerkschaft* *streik* tarifrunde* tarifkommission
        ig_metall ig_bce verdi ver_di syndicaux syndical* vertrauensleute syndicat syndicats greve*
        cgt cfdt cse comite_d_entreprise sindica* huelga* comite_de_empresa ccoo ugt sindacat*
        sindacal* scioper* cgil rsu ondernemingsraad vakbond* fnv zwiazki_zawod* zwiazek_zawod*
        strajk* facket fackklubb* fagforening* sendika* профсоюз* 労働組合 労組 工会 노동조합 노조
    """,
    "politics": """
        *politic* *politik* politiqu* politiek* polityk* democrat democrats republican*
        conservative* liberal* libertarian* socialist* socialism* sozialis* communist* communism*
        marxis* anarchis* leftis* progressives left_wing right_wing tories dems gop labour_party
        green_party maga trump brexit antifa* pro_life pro_choice abortion* activis* aktivis*
        election* eleccion* protest protests vote_blue vote_red spd cdu afd fdp partei* политик* 政治
        党员 정치
    """,
    "private life": """
        erg ergs brg brgs identify_as identifies_as identifying_as tmrg affinity resource_group* safe_space
        allies allyship veteran* caregiver* carers divorc* widow* single_parent* abuse harassment whistleblow*
        layoff* laid_off jobseek* job_search* job_hunt* debt visa visas open_to_work opentowork cv_review*
        resume_review* redundanc* h1b h_1b green_card* asylum daca undocumented adoptee* adoptive adoption_and
        foster_care foster_parent* fostering *violence stalking offender* convict* incarcerat* second_chance*
        first_gen* low_income homeless* hardship bankrupt* eldercare elder_care alleinerziehend* pflegende*
    """,
}

HARMLESS = (
    r"(service|system|site|cluster|code|product|customer|account|pipeline|repo|data|platform|infra) health|"
    r"health ?checks?|black (friday|box)|(european|credit|tagged) unions?|union types?|leader election|counter strike|"
    r"(disaster|data|account|password) recovery|"
    r"anti abuse|nostalgia|tech(nical)? debt|(check|find|reach|hang|help)\w* out"
)
"""A pattern for phrases in which one of those words means something else."""
