-- What the plugin says to the user.
local M = {}

---@param text string
function M.info(text)
  vim.notify("Hunkwise: " .. text, vim.log.levels.INFO)
end

---@param text string
function M.warn(text)
  vim.notify("Hunkwise: " .. text, vim.log.levels.WARN)
end

local shows_progress = false

---Shows a download or a comparison on the command line, cut so that it never asks for Enter.
---@param value { kind: string, message?: string, percentage?: integer }
function M.progress(value)
  if value.kind == "report" then
    local done = value.percentage and ("%d%% "):format(value.percentage) or ""
    local text = "Hunkwise: " .. done .. (value.message or "")
    vim.api.nvim_echo({ { vim.fn.strcharpart(text, 0, vim.v.echospace - 1) } }, false, {})
  elseif shows_progress then
    vim.api.nvim_echo({ { "" } }, false, {})
  end
  shows_progress = value.kind == "report"
end

return M
