// Generated from the Rust types by protocol/tests/all/web_schema.rs.

export type Access = { private: boolean; spectators: boolean };

export type Block = "air" | "stone" | "dirt" | "water" | "lava" | "bedrock" | "gravestone" | "grass" | "sand" | "wood";

export type BlockPos = { x: number; y: number; z: number };

export type BodyZone = "head" | "torso" | "left_arm" | "right_arm" | "left_leg" | "right_leg";

export type Card = { id: EntityId; name: string; team: string; online: boolean; state: LifeState; stun: Stun | null; duel: EntityId | null; second_chances: number; points: number; downs: number; deaths: number; mate: Mate | null; score: Score | null; bot: boolean };

export type Cause = "melee" | "projectile" | "explosion" | "fall" | "lava" | "drowning" | "void" | "admin" | "ring" | "effect";

export type Circle = { x: number; z: number; radius: number };

export type ClosingRing = { phase: number; phases: number; from: Circle; to: Circle; closes: Tick; closed: Tick; damage: number };

export type Column = { sections: Array<Section> };

export type ColumnPos = { x: number; z: number };

export type Comeback = { is: "At"; value: Tick }
  | { is: "Beacon"; value?: undefined }
  | { is: "Duel"; value?: undefined }
  | { is: "Never"; value?: undefined };

export type Controls = { x: number; z: number; jump: boolean; sprint: boolean; yaw: number; pitch: number };

export type Countdown = { is: "Running"; value: { ends: Tick; total: Ticks } }
  | { is: "Paused"; value: { left: Ticks; total: Ticks } };

export type Cue = { kind: CueKind; at: Vec3; body: EntityId | null };

export type CueKind = "shot" | "swing" | "hit" | "impact" | "blast" | "dig";

export type Cues = { tick: Tick; cues: Array<Cue> };

export type DVec3 = [number, number, number];

export type DeathReason = "timeout" | "gave_up" | "rejoined" | "disconnected" | "finished" | "outright" | "admin" | "wiped";

export type Effect = { name: string; ends: Tick | null };

export type EndReason = "all_dead" | "no_lives" | "all_down" | "left_behind" | "all_unconscious" | "admission_exhausted" | "abandoned" | "objective" | "last_team" | "time_limit";

export type EntityId = number;

export type Event = { is: "joined"; value: { player: string } }
  | { is: "left"; value: { player: string } }
  | { is: "respawned"; value: { player: string } }
  | { is: "damaged"; value: { target: string; amount: number; cause: Cause; by: string | null } }
  | { is: "healed"; value: { target: string; amount: number; by: string | null } }
  | { is: "downed"; value: { player: string; cause: Cause; by: string | null; x: number; y: number; z: number } }
  | { is: "gravestone_placed"; value: { player: string; x: number; y: number; z: number } }
  | { is: "gravestone_removed"; value: { player: string; x: number; y: number; z: number } }
  | { is: "revive_started"; value: { player: string; by: string } }
  | { is: "revive_interrupted"; value: { player: string; by: string; reason: Interruption } }
  | { is: "revived"; value: { player: string; by: string | null; method: Method; seconds: number } }
  | { is: "died"; value: { player: string; cause: Cause; by: string | null; reason: DeathReason } }
  | { is: "target_acquired"; value: { npc: string; player: string } }
  | { is: "target_lost"; value: { npc: string; player: string; reason: TargetLoss } }
  | { is: "npc_died"; value: { npc: string; by: string | null } }
  | { is: "finisher_started"; value: { player: string; by: string } }
  | { is: "finisher_interrupted"; value: { player: string; by: string; reason: Interruption } }
  | { is: "treatment_started"; value: { player: string; by: string; item: string } }
  | { is: "treatment_interrupted"; value: { player: string; by: string; item: string; reason: Interruption } }
  | { is: "treated"; value: { player: string; by: string; item: string } }
  | { is: "second_chance"; value: { player: string } }
  | { is: "revives_warning"; value?: undefined }
  | { is: "revives_disabled"; value?: undefined }
  | { is: "revives_enabled"; value?: undefined }
  | { is: "grace_started"; value?: undefined }
  | { is: "grace_reset"; value?: undefined }
  | { is: "round_started"; value?: undefined }
  | { is: "round_ended"; value: { outcome: RoundOutcome; reason: EndReason; team: string | null; left_behind: Array<string> } }
  | { is: "refused"; value: { player: string; action: string; reason: Refusal } }
  | { is: "lost"; value: { player: string; item: string; count: number; durability: number } }
  | { is: "dropped"; value: { item: string; count: number; x: number; y: number; z: number } }
  | { is: "picked_up"; value: { player: string; item: string; count: number } }
  | { is: "chat"; value: { player: string | null; text: string } }
  | { is: "pinged"; value: { player: string; kind: PingKind; target: string | null; x: number; y: number; z: number } }
  | { is: "removed"; value: { player: string } }
  | { is: "stage_reached"; value: { stage: number; name: string } }
  | { is: "phase_started"; value: { name: string } }
  | { is: "wiped"; value: { team: string; reason: EndReason } }
  | { is: "drag_started"; value: { player: string; by: string } }
  | { is: "drag_ended"; value: { player: string; by: string; reason: Interruption } }
  | { is: "beacon_started"; value: { player: string; by: string; x: number; y: number; z: number } }
  | { is: "beacon_interrupted"; value: { player: string; by: string; reason: Interruption } }
  | { is: "duel_started"; value: { player: string; opponent: string } }
  | { is: "duel_ended"; value: { player: string | null } }
  | { is: "scored"; value: { player: string; target: string; points: number } }
  | { is: "team_chat"; value: { player: string; text: string } }
  | { is: "countdown_started"; value: { seconds: number } }
  | { is: "countdown_stopped"; value?: undefined }
  | { is: "ring_closing"; value: { phase: number; x: number; z: number; radius: number } }
  | { is: "wave_started"; value: { npcs: number } }
  | { is: "banner"; value: { player: string | null; text: string } }
  | { is: "told"; value: { player: string; text: string } }
  | { is: "script_log"; value: { script: string; text: string } }
  | { is: "script_failed"; value: { script: string; text: string } }
  | { is: "stood_in"; value: { player: string } }
  | { is: "pinned"; value: { player: string; by: string } }
  | { is: "freed"; value: { player: string; by: string | null } }
  | { is: "lull_started"; value: { seconds: number } }
  | { is: "lull_ended"; value?: undefined }
  | { is: "revive_shared"; value: { player: string; by: string } }
  | { is: "disconnected"; value: { player: string; reason: string; text: string } };

export type Goal = { is: "Reach"; value: Zone }
  | { is: "Defeat"; value: BlockPos | null }
  | { is: "Survive"; value: Tick };

export type Hello = { version: number; name: string; secret: Array<number> };

export type Hurt = { tick: Tick; direction: Vec3; zone: BodyZone };

export type InputBatch = { terrain_frames: number; teleport: number; newest: number; inputs: Array<Controls> };

export type Interruption = "damaged" | "released" | "out_of_range" | "rescuer_lost" | "revives_disabled" | "suppressed" | "moot";

export type LifeState = "alive" | "downed" | "dead";

export type Lobby = { players: number; needed: number; starts: Tick | null; counting_down: boolean; asks_ready: boolean; teams: Array<string>; team_size: number | null; classes: Array<string>; members: Array<LobbyMember>; awaited: string | null };

export type LobbyMember = { id: EntityId; ready: boolean; team: string | null; class: string | null; sits_out: boolean };

export type Mark = { at: Tick; player: string; state: LifeState };

export type Marker = { at: BlockPos; limbo: boolean; countdown: Countdown | null; progress_kept: number; pool: number | null };

export type Mate = { marker: Marker | null; work: Array<Work>; vitals: Vitals | null; comeback: Comeback | null };

export type Message = { is: "Welcome"; value: { uuid: Uint8Array } }
  | { is: "Briefing"; value: string }
  | { is: "Teleport"; value: { number: number; to: DVec3 } }
  | { is: "Status"; value: Status }
  | { is: "Player"; value: Card }
  | { is: "Npc"; value: NpcCard }
  | { is: "Forget"; value: EntityId }
  | { is: "Round"; value: Round }
  | { is: "Event"; value: Stamped }
  | { is: "Outcome"; value: [number, Outcome] }
  | { is: "Notice"; value: string }
  | { is: "Offers"; value: Array<Offer> }
  | { is: "DisplayName"; value: [EntityId, string | null] }
  | { is: "Breath"; value: Tick | null }
  | { is: "Following"; value: EntityId | null }
  | { is: "Hurt"; value: Hurt }
  | { is: "Lobby"; value: Lobby | null }
  | { is: "Ring"; value: ClosingRing | null }
  | { is: "Leaders"; value: Array<EntityId> }
  | { is: "Match"; value: string }
  | { is: "Line"; value: string | null }
  | { is: "Playback"; value: Playback }
  | { is: "Timeline"; value: Timeline }
  | { is: "Maker"; value?: undefined }
  | { is: "Access"; value: Access };

export type Method = "gravestone" | "channel" | "self" | "item" | "skill" | "woke" | "stage" | "admin" | "script";

export type NpcCard = { id: EntityId; tag: string; target: string | null };

export type Objective = { stage: string; phase: string; goal: Goal };

export type Offer = { request: Request; kind: WorkKind; target: EntityId; item: string | null; cell: BlockPos | null; range: number; refusal: Refusal | null; advised: boolean; reason: string | null };

export type Outcome = { is: "Done"; value?: undefined }
  | { is: "Refused"; value: Refusal }
  | { is: "Interrupted"; value: Interruption };

export type Pad = { at: BlockPos; held_by: string | null; contested: boolean };

export type Page = { seconds_left: number | null; give_up: boolean };

export type Ping = { is: "Help"; value?: undefined }
  | { is: "Place"; value: DVec3 }
  | { is: "Enemy"; value: EntityId };

export type PingKind = "place" | "enemy" | "help";

export type Placing = { place: number; team: string; size: number; players: Array<string> };

export type Playback = { cuts: number; offset: number; speed_percent: number; delay: Ticks };

export type PlayerOption = "tap_revive" | "extended_bleed_out";

export type Profile = { display_name: string | null; spectate: boolean; match_code: string | null; world: string | null; private: boolean; ticket: string | null; holds_lobby: boolean; avoid: Array<string> };

export type Refusal = "out_of_bounds" | "out_of_reach" | "downed" | "dead" | "busy" | "revives_disabled" | "not_downed" | "bleeding" | "too_weak" | "dose_active" | "not_teammate" | "no_item" | "no_charges" | "not_allowed" | "not_operator" | "cooldown" | "no_target" | "occupied" | "round_full" | "unknown_request" | "round_underway" | "team_full" | "helpless";

export type Request = { is: "Release"; value?: undefined }
  | { is: "Break"; value: BlockPos }
  | { is: "Place"; value: [BlockPos, Block] }
  | { is: "Equip"; value: string }
  | { is: "Drop"; value: [string, number] }
  | { is: "Strike"; value: EntityId }
  | { is: "Shoot"; value: DVec3 }
  | { is: "Use"; value: [string, EntityId | null] }
  | { is: "Revive"; value: EntityId }
  | { is: "Finish"; value: EntityId }
  | { is: "Drag"; value: EntityId }
  | { is: "GiveUp"; value?: undefined }
  | { is: "Ping"; value: Ping }
  | { is: "Say"; value: string }
  | { is: "Option"; value: [PlayerOption, boolean] }
  | { is: "SayToTeam"; value: string }
  | { is: "Follow"; value: EntityId }
  | { is: "Ready"; value: boolean }
  | { is: "ChooseTeam"; value: string | null }
  | { is: "ChooseClass"; value: string }
  | { is: "Lead"; value: boolean }
  | { is: "Seek"; value: Tick }
  | { is: "Speed"; value: number }
  | { is: "Fly"; value: DVec3 | null }
  | { is: "AddBot"; value: string | null }
  | { is: "RemoveBot"; value: EntityId };

export type RequestFrame = { request: Request; saw: number | null; after_input: number };

export type Revives = { is: "On"; value?: undefined }
  | { is: "Ending"; value: Tick }
  | { is: "Off"; value?: undefined };

export type Round = { number: number; status: RoundStatus; why: string; ends: Tick | null; lives: number | null; revives: Revives; objective: Objective | null; pads: Array<Pad>; markers: Array<TeamMarker>; result: RoundResult | null };

export type RoundOutcome = "won" | "failed";

export type RoundResult = { reason: EndReason; winner: string | null; placings: Array<Placing>; left_behind: Array<string> };

export type RoundStatus = "waiting" | "active" | "recovering" | "awaiting_reconnect" | "grace" | "won" | "failed";

export type Score = { kills: number; revives: number; downs: number; deaths: number };

export type Section = { palette: Array<Block>; indices: Uint8Array };

export type Stack = { item: string; count: number; durability: number | null; equipped: boolean };

export type Stamped = { tick: Tick; event: Event };

export type Stance = "standing" | "crawling" | "lying" | "dragged";

export type Status = { id: EntityId; health: number; inventory: Array<Stack>; page: Page | null; work: Work | null; invulnerable_until: Tick; wounded_until: Tick; attack_ready: Tick; cast_ready: Tick; self_revives: number; class: string | null; options: Array<PlayerOption>; watching: boolean; effects: Array<Effect> };

export type Stun = { since: Tick; period: Ticks; stone: BlockPos | null };

export type TargetLoss = "out_of_range" | "life_state" | "leash" | "gone";

export type TeamMarker = { team: string; label: string; at: BlockPos };

export type Teammate = { id: EntityId; pos: Vec3; health: number };

export type Teammates = { tick: Tick; teammates: Array<Teammate> };

export type TerrainUpdate = { is: "Column"; value: [ColumnPos, Uint8Array] }
  | { is: "Edits"; value: Array<[BlockPos, Block]> }
  | { is: "Unload"; value: ColumnPos };

export type Tick = number;

export type Ticks = number;

export type Timeline = { first: Tick; last: Tick; marks: Array<Mark> };

export type Vec3 = [number, number, number];

export type Vitals = { health: number; blood: number; resilience: number; bleeding: number; zones: Partial<Record<BodyZone, number>>; blood_due: number; dosed: boolean; wakes: Tick | null };

export type Work = { kind: WorkKind; by: EntityId; target: EntityId | null; ends: Tick | null; total: Ticks };

export type WorkKind = "dig" | "revive" | "self_revive" | "treat" | "finish" | "beacon" | "drag" | "pin" | "free";

export type Zone = { min: BlockPos; max: BlockPos };
