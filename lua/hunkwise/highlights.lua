-- The plugin's highlight groups. Tints are mixed from the colour scheme, since its own DiffAdd
-- and DiffDelete are often too strong to read coloured code on.
local M = {}

local TINTS = {
  HunkwiseAdded = { from = "Added", share = 0.12, dark = 22, light = 194 },
  HunkwiseAddedWord = { from = "Added", share = 0.3, dark = 28, light = 157 },
  HunkwiseRemoved = { from = "Removed", share = 0.12, dark = 52, light = 224 },
  HunkwiseRemovedWord = { from = "Removed", share = 0.3, dark = 88, light = 217 },
  HunkwiseNote = { from = "DiagnosticInfo", share = 0.22, dark = 24, light = 153 },
}
local LINKS = {
  ["@lsp.type.digest"] = "Comment",
  HunkwiseHint = "Comment",
  HunkwiseLens = "Comment",
  HunkwiseUnchanged = "Comment",
  HunkwiseNoteSign = "DiagnosticInfo",
  HunkwiseViewed = "DiagnosticOk",
}
local CONTRADICTED = { fg = 0xffffff, bg = 0xb3261e, ctermfg = 15, ctermbg = 124, bold = true }
local FALLBACKS = { Added = 0x2ea043, Removed = 0xf85149, DiagnosticInfo = 0x3794ff }

---What we last set, to tell it from what the user has set.
---@type table<string, table>
local ours = {}

---@param name string
local function get(name)
  return vim.api.nvim_get_hl(0, { name = name, link = false })
end

---@param colour integer
---@return integer[] red_green_blue
local function channels(colour)
  return { bit.rshift(colour, 16), bit.band(bit.rshift(colour, 8), 255), bit.band(colour, 255) }
end

---The background with a share of the colour's pure hue: a pale or dark one would only grey it.
---@param background integer
---@param colour integer
---@param share number
---@return integer
local function mix(background, colour, share)
  local under, over, mixed = channels(background), channels(colour), 0
  local low, high = math.min(unpack(over)), math.max(unpack(over))
  for index = 1, 3 do
    local pure = high > low and 50 + 170 * (over[index] - low) / (high - low) or 128
    mixed = mixed * 256 + math.floor(under[index] + share * (pure - under[index]) + 0.5)
  end
  return mixed
end

---@param name string
---@param value vim.api.keyset.highlight
local function set_unless_the_user_has(name, value)
  local now = vim.api.nvim_get_hl(0, { name = name })
  if vim.tbl_isempty(now) or vim.deep_equal(now, ours[name]) then
    vim.api.nvim_set_hl(0, name, value)
    ours[name] = vim.api.nvim_get_hl(0, { name = name })
  end
end

function M.define()
  local dark = vim.o.background == "dark"
  local background = get("Normal").bg or (dark and 0x1c1c1c or 0xffffff)
  for name, tint in pairs(TINTS) do
    set_unless_the_user_has(name, {
      bg = mix(background, get(tint.from).fg or FALLBACKS[tint.from], tint.share),
      ctermbg = tint[vim.o.background],
    })
  end
  -- A red of its own, since a scheme's error colour is often that of a removed line.
  set_unless_the_user_has("HunkwiseContradicted", CONTRADICTED)
  for name, link in pairs(LINKS) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
end

local group = vim.api.nvim_create_augroup("hunkwise.highlights", {})
vim.api.nvim_create_autocmd("ColorScheme", { group = group, callback = M.define })
vim.api.nvim_create_autocmd("OptionSet", {
  group = group,
  pattern = "background",
  callback = M.define,
})

return M
