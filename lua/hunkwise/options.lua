---@class hunkwise.Options The value of `vim.g.hunkwise`. Each is on unless it is false.
---@field hints? boolean
---@field lenses? boolean
---@field folds? boolean
---@field colours? boolean
---@field conceal? boolean
---@field notes? boolean
---@field bar? boolean
---@field keys? boolean
---@field forwarding? boolean

local M = {}

M.NAMES = { "hints", "lenses", "folds", "colours", "conceal", "notes", "bar", "keys", "forwarding" }

---@param name "hints"|"lenses"|"folds"|"colours"|"conceal"|"notes"|"bar"|"keys"|"forwarding"
---@return boolean
function M.is_on(name)
  local options = type(vim.g.hunkwise) == "table" and vim.g.hunkwise or {}
  return options[name] ~= false and options[name] ~= 0 -- Vimscript writes false as 0.
end

return M
